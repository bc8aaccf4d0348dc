"""What users read and write: notation, JSON documents, files and the layout of arrays."""
