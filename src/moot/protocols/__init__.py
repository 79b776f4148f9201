"""The five procedures, one package each."""
