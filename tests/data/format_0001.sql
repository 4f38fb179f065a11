-- A store of format 0001, less its compiled dictionary. Every later release must open it whole.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE alphabet (
	id INTEGER NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (text)
);
INSERT INTO "alphabet" VALUES(22812,'夜');
INSERT INTO "alphabet" VALUES(27743,'江');
INSERT INTO "alphabet" VALUES(28246,'湖');
INSERT INTO "alphabet" VALUES(28783,'灯');
INSERT INTO "alphabet" VALUES(38632,'雨');
CREATE TABLE barred_words (
	word TEXT NOT NULL,
	PRIMARY KEY (word)
)
 WITHOUT ROWID
;
CREATE TABLE book_lessons (
	word TEXT NOT NULL,
	book_id INTEGER NOT NULL,
	is_found BOOLEAN NOT NULL,
	PRIMARY KEY (word, book_id)
)
 WITHOUT ROWID
;
CREATE TABLE book_streams (
	book_id INTEGER NOT NULL,
	reflowed TEXT,
	marks BLOB NOT NULL,
	stream BLOB NOT NULL,
	PRIMARY KEY (book_id)
);
INSERT INTO "book_streams" VALUES(1,NULL,X'A54052C0',X'02000000010000000000000002000000010000000300000000000000');
CREATE TABLE book_texts (
	book_id INTEGER NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (book_id)
);
INSERT INTO "book_texts" VALUES(1,'江湖夜雨。江湖夜雨灯。');
CREATE TABLE book_word_counts (
	book_id INTEGER NOT NULL,
	word_id INTEGER NOT NULL,
	count INTEGER NOT NULL,
	PRIMARY KEY (book_id, word_id)
)
 WITHOUT ROWID
;
INSERT INTO "book_word_counts" VALUES(1,1,2);
INSERT INTO "book_word_counts" VALUES(1,2,2);
INSERT INTO "book_word_counts" VALUES(1,3,1);
CREATE TABLE char_counts_1 (
	gram INTEGER NOT NULL,
	count INTEGER NOT NULL,
	continued INTEGER NOT NULL,
	PRIMARY KEY (gram)
)
 WITHOUT ROWID
;
INSERT INTO "char_counts_1" VALUES(22812,2,2);
INSERT INTO "char_counts_1" VALUES(27743,2,2);
INSERT INTO "char_counts_1" VALUES(28246,2,2);
INSERT INTO "char_counts_1" VALUES(28783,1,0);
INSERT INTO "char_counts_1" VALUES(38632,2,1);
CREATE TABLE char_counts_2 (
	gram INTEGER NOT NULL,
	count INTEGER NOT NULL,
	continued INTEGER NOT NULL,
	PRIMARY KEY (gram)
)
 WITHOUT ROWID
;
INSERT INTO "char_counts_2" VALUES(47840270056,2,1);
INSERT INTO "char_counts_2" VALUES(58181316182,2,2);
INSERT INTO "char_counts_2" VALUES(59236178204,2,2);
INSERT INTO "char_counts_2" VALUES(81017204847,1,0);
CREATE TABLE char_counts_3 (
	gram INTEGER NOT NULL,
	count INTEGER NOT NULL,
	PRIMARY KEY (gram)
)
 WITHOUT ROWID
;
INSERT INTO "char_counts_3" VALUES(100328318028509295,1);
INSERT INTO "char_counts_3" VALUES(122015063593736476,2);
INSERT INTO "char_counts_3" VALUES(124227269592913640,2);
CREATE TABLE compiled_arrays (
	name TEXT NOT NULL,
	npy BLOB NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE entries (
	word TEXT NOT NULL,
	frequency INTEGER NOT NULL,
	pos TEXT,
	source TEXT NOT NULL,
	requested INTEGER,
	PRIMARY KEY (word)
)
 WITHOUT ROWID
;
INSERT INTO "entries" VALUES('夜雨',3,NULL,'base',NULL);
INSERT INTO "entries" VALUES('江湖',5,NULL,'base',NULL);
CREATE TABLE histograms (
	counts_table TEXT NOT NULL,
	counts_column TEXT NOT NULL,
	value INTEGER NOT NULL,
	ngrams INTEGER NOT NULL,
	PRIMARY KEY (counts_table, counts_column, value)
)
 WITHOUT ROWID
;
INSERT INTO "histograms" VALUES('char_counts_1','continued',1,1);
INSERT INTO "histograms" VALUES('char_counts_1','continued',2,3);
INSERT INTO "histograms" VALUES('char_counts_1','count',1,1);
INSERT INTO "histograms" VALUES('char_counts_1','count',2,4);
INSERT INTO "histograms" VALUES('char_counts_2','continued',1,1);
INSERT INTO "histograms" VALUES('char_counts_2','continued',2,2);
INSERT INTO "histograms" VALUES('char_counts_2','count',1,1);
INSERT INTO "histograms" VALUES('char_counts_2','count',2,3);
INSERT INTO "histograms" VALUES('char_counts_3','count',1,1);
INSERT INTO "histograms" VALUES('char_counts_3','count',2,2);
INSERT INTO "histograms" VALUES('word_counts_1','continued',1,1);
INSERT INTO "histograms" VALUES('word_counts_1','continued',2,1);
INSERT INTO "histograms" VALUES('word_counts_1','count',1,1);
INSERT INTO "histograms" VALUES('word_counts_1','count',2,2);
INSERT INTO "histograms" VALUES('word_counts_2','continued',1,1);
INSERT INTO "histograms" VALUES('word_counts_2','count',1,1);
INSERT INTO "histograms" VALUES('word_counts_2','count',2,1);
INSERT INTO "histograms" VALUES('word_counts_3','count',1,1);
CREATE TABLE store_state (
	id INTEGER NOT NULL,
	segmenter TEXT NOT NULL,
	boundary TEXT NOT NULL,
	script TEXT NOT NULL,
	"ignore" JSON NOT NULL,
	analysis TEXT NOT NULL,
	surplus INTEGER NOT NULL,
	stamp TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "store_state" VALUES(1,'maxprob','punctuation','as-is','[]','earlier',0,'0');
CREATE TABLE stored_books (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	digest TEXT NOT NULL,
	path TEXT,
	encoding TEXT NOT NULL,
	damaged INTEGER NOT NULL,
	chars INTEGER NOT NULL,
	words INTEGER NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (name),
	UNIQUE (digest)
);
INSERT INTO "stored_books" VALUES(1,'old','7779eda7e92be38da45a31fdd1c939daad5a1782ba85a1c563f05b3f72c70f14','old.txt','utf-8',0,9,5);
CREATE TABLE vocabulary (
	id INTEGER NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (text)
);
INSERT INTO "vocabulary" VALUES(1,'夜雨');
INSERT INTO "vocabulary" VALUES(2,'江湖');
INSERT INTO "vocabulary" VALUES(3,'灯');
CREATE TABLE word_counts_1 (
	gram INTEGER NOT NULL,
	count INTEGER NOT NULL,
	continued INTEGER NOT NULL,
	PRIMARY KEY (gram)
)
 WITHOUT ROWID
;
INSERT INTO "word_counts_1" VALUES(1,2,1);
INSERT INTO "word_counts_1" VALUES(2,2,2);
INSERT INTO "word_counts_1" VALUES(3,1,0);
CREATE TABLE word_counts_2 (
	gram INTEGER NOT NULL,
	count INTEGER NOT NULL,
	continued INTEGER NOT NULL,
	PRIMARY KEY (gram)
)
 WITHOUT ROWID
;
INSERT INTO "word_counts_2" VALUES(134217731,1,0);
INSERT INTO "word_counts_2" VALUES(268435457,2,1);
CREATE TABLE word_counts_3 (
	gram INTEGER NOT NULL,
	third INTEGER NOT NULL,
	count INTEGER NOT NULL,
	PRIMARY KEY (gram, third)
)
 WITHOUT ROWID
;
INSERT INTO "word_counts_3" VALUES(268435457,3,1);
CREATE INDEX ix_stored_books_path ON stored_books (path);
CREATE INDEX ix_book_lessons_book_id ON book_lessons (book_id);
CREATE INDEX ix_word_counts_1_frequent ON word_counts_1 (count) WHERE count >= 16;
CREATE INDEX ix_word_counts_2_frequent ON word_counts_2 (count) WHERE count >= 16;
CREATE INDEX ix_word_counts_3_frequent ON word_counts_3 (count) WHERE count >= 16;
CREATE INDEX ix_char_counts_1_frequent ON char_counts_1 (count) WHERE count >= 16;
CREATE INDEX ix_char_counts_2_frequent ON char_counts_2 (count) WHERE count >= 16;
CREATE INDEX ix_char_counts_3_frequent ON char_counts_3 (count) WHERE count >= 16;
CREATE VIEW books AS SELECT name, chars, words, encoding, damaged, path FROM stored_books;
CREATE VIEW book_words AS
        SELECT b.name AS book, v.text AS word, c.count FROM stored_books b
        JOIN book_word_counts c ON c.book_id = b.id
        JOIN vocabulary v ON v.id = c.word_id;
CREATE VIEW dictionary AS
        SELECT e.word, e.frequency, e.pos, e.source, coalesce(c.count, 0) AS corpus_count
        FROM entries e
        LEFT JOIN vocabulary v ON v.text = e.word
        LEFT JOIN word_counts_1 c ON c.gram = v.id
        UNION ALL
        SELECT l.word, c.count, NULL, 'discovered', c.count
        FROM (SELECT DISTINCT word FROM book_lessons WHERE is_found) l
        JOIN vocabulary v ON v.text = l.word
        JOIN word_counts_1 c ON c.gram = v.id;
CREATE VIEW word_1grams AS
        SELECT a.text AS w1, g.count FROM word_counts_1 g JOIN vocabulary a ON a.id = g.gram;
CREATE VIEW word_2grams AS
        SELECT a.text AS w1, b.text AS w2, g.count FROM word_counts_2 g
        JOIN vocabulary a ON a.id = g.gram >> 27
            AND g.gram BETWEEN a.id << 27 AND a.id << 27 | 0x7FFFFFF
        JOIN vocabulary b ON b.id = g.gram & 0x7FFFFFF AND g.gram = a.id << 27 | b.id;
CREATE VIEW word_3grams AS
        SELECT a.text AS w1, b.text AS w2, c.text AS w3, g.count FROM word_counts_3 g
        JOIN vocabulary a ON a.id = g.gram >> 27
            AND g.gram BETWEEN a.id << 27 AND a.id << 27 | 0x7FFFFFF
        JOIN vocabulary b ON b.id = g.gram & 0x7FFFFFF AND g.gram = a.id << 27 | b.id
        JOIN vocabulary c ON c.id = g.third;
CREATE VIEW char_1grams AS
        SELECT a.text AS c1, g.count FROM char_counts_1 g JOIN alphabet a ON a.id = g.gram;
CREATE VIEW char_2grams AS
        SELECT a.text AS c1, b.text AS c2, g.count FROM char_counts_2 g
        JOIN alphabet a ON a.id = g.gram >> 21
            AND g.gram BETWEEN a.id << 21 AND a.id << 21 | 0x1FFFFF
        JOIN alphabet b ON b.id = g.gram & 0x1FFFFF AND g.gram = a.id << 21 | b.id;
CREATE VIEW char_3grams AS
        SELECT a.text AS c1, b.text AS c2, c.text AS c3, g.count FROM char_counts_3 g
        JOIN alphabet a ON a.id = g.gram >> 42
            AND g.gram BETWEEN a.id << 42 AND a.id << 42 | 0x3FFFFFFFFFF
        JOIN alphabet b ON b.id = g.gram >> 21 & 0x1FFFFF
            AND g.gram BETWEEN (a.id << 21 | b.id) << 21 AND (a.id << 21 | b.id) << 21 | 0x1FFFFF
        JOIN alphabet c ON c.id = g.gram & 0x1FFFFF;
COMMIT;
