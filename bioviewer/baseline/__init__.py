"""The report's learned alternative (§4.5): trajectory proposals, Fisher vectors and a linear SVM."""
