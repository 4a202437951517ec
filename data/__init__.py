"""The bundled sample treebank."""
