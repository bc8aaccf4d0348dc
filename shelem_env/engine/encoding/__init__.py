"""What a seat knows, as the arrays that networks read; and back."""
