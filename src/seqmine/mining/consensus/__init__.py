"""ApproxMAP (Kum, Pei, Wang and Duncan 2003): cluster, align each cluster, and read off what its members share."""
