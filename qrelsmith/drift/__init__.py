"""Whether two samples of queries, embeddings or labelled pairs differ by more than chance."""
