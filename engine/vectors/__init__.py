"""Pretrained word vectors, from text files and from Hugging Face models."""
