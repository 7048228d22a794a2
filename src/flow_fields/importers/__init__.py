"""Fields that other programs measured or solved, converted to the stored form."""
