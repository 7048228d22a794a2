"""Water velocity at points and times, from synthetic, solved or measured fields."""
