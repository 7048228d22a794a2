"""What stands between a controller and a motor: guards, the interlock, and stopping."""
