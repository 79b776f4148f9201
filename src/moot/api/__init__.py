"""Request in, result out. The only layer that holds both the leaning and the verdict."""
