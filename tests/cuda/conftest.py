from support.cuda_backend import cuda, stand_in  # noqa: F401
