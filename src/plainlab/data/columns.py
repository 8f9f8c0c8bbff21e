"""The names that each column may go by in a user's file. Where a file has several, the earliest counts."""

# SimpleText's names come first, because its files may also say in a "source" column where a text is from.
SIMPLETEXT_SOURCE = ("source_snt", "snt_source", "source_abs", "abs_source", "complex")
PLAIN_SOURCE = ("source", "sources", "src", "original", "sentence", "text", "abstract")
SOURCE = (*SIMPLETEXT_SOURCE, *PLAIN_SOURCE)
TEXT_ID = ("snt_id", "abs_id", "pair_id", "id")
POSITION = ("para_id", "sent_id")  # of a sentence in the document that pair_id names
SIMPLIFIED = ("simplified_snt", "simplified_abs", "simplified", "simplification")  # by a person or a system
GOLD = ("reference", "references", "ref", "refs", "target", "simple", "simplifications")
REFERENCE = (*GOLD, *SIMPLIFIED)
OUTPUT = ("output", "outputs", "prediction", "hypothesis", *SIMPLIFIED)
PICK = ("pick", "prompt", "choice")

DOCUMENT_ID = ("id", "doc_id", "docno", "abs_id")
TITLE = ("title",)
ABSTRACT = ("abstract", "source_abs", "abs_source", "text", "contents")

TOPIC_ID = ("topic_id",)
QUERY_ID = ("query_id", "qid", "id", "topic_id")
QUERY = ("query_text", "query", "text", "question", "title")

JUDGED_QUERY = ("query_id", "qid", "query", "topic_id", "topic")
JUDGED_DOCUMENT = ("doc_id", "docno", "corpus_id", "document", "doc", "id")
RELEVANCE = ("relevance", "rel", "qrel", "grade", "judgment", "label", "score")

SENTENCE_ID = ("snt_id", "id")
TERM = ("term",)
DIFFICULTY = ("difficulty",)
DEFINITION = ("definition",)
EXPLANATION = ("explanation",)
