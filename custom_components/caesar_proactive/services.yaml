reload:
