"""The methods, on matrices. Import them from `outskirts`."""
