"""The design matrix, its R factor, and what is read from them. Only analysis/ imports this."""
