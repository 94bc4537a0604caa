"""How compiled code is declared, cached and run: kernels, lane vectors and blocks."""
