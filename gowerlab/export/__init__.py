"""Settings, scripts, reports and matrices to take away."""
