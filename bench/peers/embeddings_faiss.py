"""FAISS for a search among embeddings."""
from with_faiss import smallest

OPERATIONS = {"lookup": smallest(10), "lookupindex": smallest(10)}
