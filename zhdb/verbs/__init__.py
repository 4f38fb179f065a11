"""The methods of `Corpus`.

A verb opens the files that it is given and a transaction, and delegates. It imports what it needs
when it is called, so that a quick question stays quick.
"""
