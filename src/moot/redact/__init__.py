"""What a model may read: hiding, masking and sealing."""
