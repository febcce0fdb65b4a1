"""What a project holds, as frozen values."""
