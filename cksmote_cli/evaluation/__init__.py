"""Whether balancing helps: cross-validation with resampling inside each training fold."""
