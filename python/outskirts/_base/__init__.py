"""What every layer shares: the estimator protocol, parameters, arrays, wording and safe files."""
