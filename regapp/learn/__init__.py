"""The methods behind the teaching tools. Each works on a finished fit."""
