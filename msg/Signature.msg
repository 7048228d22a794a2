# Shows that a request is recent, and that its sender holds the trial's key if the trial has one.

int64 stamp    # ns since 1970, by the sender's wall clock
string digest  # HMAC-SHA256 of the service's name, this stamp and the request's other fields
