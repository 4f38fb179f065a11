-- Written by 0.1.0, with chapters, settings and dictionary edits; less its compiled dictionary.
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
INSERT INTO "alphabet" VALUES(19968,'一');
INSERT INTO "alphabet" VALUES(20108,'二');
INSERT INTO "alphabet" VALUES(21313,'十');
INSERT INTO "alphabet" VALUES(21548,'听');
INSERT INTO "alphabet" VALUES(22238,'回');
INSERT INTO "alphabet" VALUES(22812,'夜');
INSERT INTO "alphabet" VALUES(23567,'小');
INSERT INTO "alphabet" VALUES(23569,'少');
INSERT INTO "alphabet" VALUES(23665,'山');
INSERT INTO "alphabet" VALUES(24180,'年');
INSERT INTO "alphabet" VALUES(24207,'序');
INSERT INTO "alphabet" VALUES(26791,'梧');
INSERT INTO "alphabet" VALUES(27700,'水');
INSERT INTO "alphabet" VALUES(27743,'江');
INSERT INTO "alphabet" VALUES(27784,'沈');
INSERT INTO "alphabet" VALUES(28246,'湖');
INSERT INTO "alphabet" VALUES(28783,'灯');
INSERT INTO "alphabet" VALUES(30475,'看');
INSERT INTO "alphabet" VALUES(31532,'第');
INSERT INTO "alphabet" VALUES(38632,'雨');
INSERT INTO "alphabet" VALUES(38738,'青');
CREATE TABLE barred_words (
	word TEXT NOT NULL, 
	PRIMARY KEY (word)
)
 WITHOUT ROWID

;
INSERT INTO "barred_words" VALUES('山水');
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
INSERT INTO "book_streams" VALUES(1,NULL,X'CE965C3B5D30CE4D3C3B3C70',X'070000000B00000000000000110000000100000005000000000000000D00000000000000080000000400000006000000000000000D000000030000000A0000000F0000000000000011000000020000000500000000000000140000001500000000000000080000001000000014000000150000000000000013000000100000000F00000000000000');
CREATE TABLE book_texts (
	book_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (book_id)
);
INSERT INTO "book_texts" VALUES(1,'小序。
第一回 江湖
少年聽夜雨，江湖十年燈。廣告
第二回 山水
少年看山水，沈青梧看燈。
');
CREATE TABLE book_word_counts (
	book_id INTEGER NOT NULL, 
	word_id INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	PRIMARY KEY (book_id, word_id)
)
 WITHOUT ROWID

;
INSERT INTO "book_word_counts" VALUES(1,1,1);
INSERT INTO "book_word_counts" VALUES(1,2,1);
INSERT INTO "book_word_counts" VALUES(1,3,1);
INSERT INTO "book_word_counts" VALUES(1,4,1);
INSERT INTO "book_word_counts" VALUES(1,5,2);
INSERT INTO "book_word_counts" VALUES(1,6,1);
INSERT INTO "book_word_counts" VALUES(1,7,1);
INSERT INTO "book_word_counts" VALUES(1,8,2);
INSERT INTO "book_word_counts" VALUES(1,10,1);
INSERT INTO "book_word_counts" VALUES(1,11,1);
INSERT INTO "book_word_counts" VALUES(1,13,2);
INSERT INTO "book_word_counts" VALUES(1,15,2);
INSERT INTO "book_word_counts" VALUES(1,16,2);
INSERT INTO "book_word_counts" VALUES(1,17,2);
INSERT INTO "book_word_counts" VALUES(1,19,1);
INSERT INTO "book_word_counts" VALUES(1,20,2);
INSERT INTO "book_word_counts" VALUES(1,21,2);
CREATE TABLE char_counts_1 (
	gram INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	continued INTEGER NOT NULL, 
	PRIMARY KEY (gram)
)
 WITHOUT ROWID

;
INSERT INTO "char_counts_1" VALUES(19968,1,1);
INSERT INTO "char_counts_1" VALUES(20108,1,1);
INSERT INTO "char_counts_1" VALUES(21313,1,1);
INSERT INTO "char_counts_1" VALUES(21548,1,1);
INSERT INTO "char_counts_1" VALUES(22238,2,0);
INSERT INTO "char_counts_1" VALUES(22812,1,1);
INSERT INTO "char_counts_1" VALUES(23567,1,1);
INSERT INTO "char_counts_1" VALUES(23569,2,2);
INSERT INTO "char_counts_1" VALUES(23665,2,2);
INSERT INTO "char_counts_1" VALUES(24180,3,3);
INSERT INTO "char_counts_1" VALUES(24207,1,0);
INSERT INTO "char_counts_1" VALUES(26791,1,1);
INSERT INTO "char_counts_1" VALUES(27700,2,0);
INSERT INTO "char_counts_1" VALUES(27743,2,2);
INSERT INTO "char_counts_1" VALUES(27784,1,1);
INSERT INTO "char_counts_1" VALUES(28246,2,1);
INSERT INTO "char_counts_1" VALUES(28783,2,0);
INSERT INTO "char_counts_1" VALUES(30475,2,2);
INSERT INTO "char_counts_1" VALUES(31532,2,2);
INSERT INTO "char_counts_1" VALUES(38632,1,0);
INSERT INTO "char_counts_1" VALUES(38738,1,1);
CREATE TABLE char_counts_2 (
	gram INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	continued INTEGER NOT NULL, 
	PRIMARY KEY (gram)
)
 WITHOUT ROWID

;
INSERT INTO "char_counts_2" VALUES(41875953374,1,0);
INSERT INTO "char_counts_2" VALUES(42169554654,1,0);
INSERT INTO "char_counts_2" VALUES(44696624756,1,1);
INSERT INTO "char_counts_2" VALUES(45189454108,1,1);
INSERT INTO "char_counts_2" VALUES(47840270056,1,0);
INSERT INTO "char_counts_2" VALUES(49423605391,1,0);
INSERT INTO "char_counts_2" VALUES(49427799668,2,2);
INSERT INTO "char_counts_2" VALUES(49629129780,2,0);
INSERT INTO "char_counts_2" VALUES(50709156908,1,1);
INSERT INTO "char_counts_2" VALUES(50709164143,1,0);
INSERT INTO "char_counts_2" VALUES(50709165835,1,1);
INSERT INTO "char_counts_2" VALUES(56184829707,1,1);
INSERT INTO "char_counts_2" VALUES(58181316182,2,1);
INSERT INTO "char_counts_2" VALUES(58267309906,1,1);
INSERT INTO "char_counts_2" VALUES(59236176705,1,1);
INSERT INTO "char_counts_2" VALUES(63910730865,1,1);
INSERT INTO "char_counts_2" VALUES(63910735983,1,0);
INSERT INTO "char_counts_2" VALUES(66127416832,1,1);
INSERT INTO "char_counts_2" VALUES(66127416972,1,1);
INSERT INTO "char_counts_2" VALUES(81239500967,1,1);
CREATE TABLE char_counts_3 (
	gram INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	PRIMARY KEY (gram)
)
 WITHOUT ROWID

;
INSERT INTO "char_counts_3" VALUES(93735616000323695,1);
INSERT INTO "char_counts_3" VALUES(94769154061539048,1);
INSERT INTO "char_counts_3" VALUES(103657608929367084,1);
INSERT INTO "char_counts_3" VALUES(103657608929376011,1);
INSERT INTO "char_counts_3" VALUES(106344809827948828,1);
INSERT INTO "char_counts_3" VALUES(106344828549225585,1);
INSERT INTO "char_counts_3" VALUES(117828127989723247,1);
INSERT INTO "char_counts_3" VALUES(122015063593734977,1);
INSERT INTO "char_counts_3" VALUES(122195405504014503,1);
INSERT INTO "char_counts_3" VALUES(124227266449268340,1);
INSERT INTO "char_counts_3" VALUES(134030517055024180,1);
INSERT INTO "char_counts_3" VALUES(138679244464084702,1);
INSERT INTO "char_counts_3" VALUES(138679244757685982,1);
INSERT INTO "char_counts_3" VALUES(170371581931976459,1);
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
INSERT INTO "entries" VALUES('夜雨',30,NULL,'base',NULL);
INSERT INTO "entries" VALUES('少年',30,NULL,'base',NULL);
INSERT INTO "entries" VALUES('江湖',50,NULL,'base',NULL);
INSERT INTO "entries" VALUES('沈青梧',1,'nr','user',NULL);
INSERT INTO "entries" VALUES('灯',9,NULL,'base',NULL);
CREATE TABLE histograms (
	counts_table TEXT NOT NULL, 
	counts_column TEXT NOT NULL, 
	value INTEGER NOT NULL, 
	ngrams INTEGER NOT NULL, 
	PRIMARY KEY (counts_table, counts_column, value)
)
 WITHOUT ROWID

;
INSERT INTO "histograms" VALUES('char_counts_1','continued',1,10);
INSERT INTO "histograms" VALUES('char_counts_1','continued',2,5);
INSERT INTO "histograms" VALUES('char_counts_1','continued',3,1);
INSERT INTO "histograms" VALUES('char_counts_1','count',1,11);
INSERT INTO "histograms" VALUES('char_counts_1','count',2,9);
INSERT INTO "histograms" VALUES('char_counts_1','count',3,1);
INSERT INTO "histograms" VALUES('char_counts_2','continued',1,12);
INSERT INTO "histograms" VALUES('char_counts_2','continued',2,1);
INSERT INTO "histograms" VALUES('char_counts_2','count',1,17);
INSERT INTO "histograms" VALUES('char_counts_2','count',2,3);
INSERT INTO "histograms" VALUES('char_counts_3','count',1,14);
INSERT INTO "histograms" VALUES('word_counts_1','continued',1,8);
INSERT INTO "histograms" VALUES('word_counts_1','continued',2,4);
INSERT INTO "histograms" VALUES('word_counts_1','count',1,9);
INSERT INTO "histograms" VALUES('word_counts_1','count',2,8);
INSERT INTO "histograms" VALUES('word_counts_2','continued',1,8);
INSERT INTO "histograms" VALUES('word_counts_2','count',1,14);
INSERT INTO "histograms" VALUES('word_counts_2','count',2,1);
INSERT INTO "histograms" VALUES('word_counts_3','count',1,8);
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
INSERT INTO "store_state" VALUES(1,'maxprob','punctuation','simplified','["\u5ee3\u544a"]','1-unicodea0878029-opencc1.4.2',0,'6262e6847905b006');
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
INSERT INTO "stored_books" VALUES(1,'夜雨','1902fa2ff8ea8e4696493937fecf2535cd03f28e13be9e7bb9bebe8f5ec0f58f','/books/夜雨.txt','utf-8',0,32,25);
CREATE TABLE vocabulary (
	id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (text)
);
INSERT INTO "vocabulary" VALUES(1,'一');
INSERT INTO "vocabulary" VALUES(2,'二');
INSERT INTO "vocabulary" VALUES(3,'十');
INSERT INTO "vocabulary" VALUES(4,'听');
INSERT INTO "vocabulary" VALUES(5,'回');
INSERT INTO "vocabulary" VALUES(6,'夜雨');
INSERT INTO "vocabulary" VALUES(7,'小');
INSERT INTO "vocabulary" VALUES(8,'少年');
INSERT INTO "vocabulary" VALUES(10,'年');
INSERT INTO "vocabulary" VALUES(11,'序');
INSERT INTO "vocabulary" VALUES(13,'江湖');
INSERT INTO "vocabulary" VALUES(15,'灯');
INSERT INTO "vocabulary" VALUES(16,'看');
INSERT INTO "vocabulary" VALUES(17,'第');
INSERT INTO "vocabulary" VALUES(19,'沈青梧');
INSERT INTO "vocabulary" VALUES(20,'山');
INSERT INTO "vocabulary" VALUES(21,'水');
CREATE TABLE word_counts_1 (
	gram INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	continued INTEGER NOT NULL, 
	PRIMARY KEY (gram)
)
 WITHOUT ROWID

;
INSERT INTO "word_counts_1" VALUES(1,1,1);
INSERT INTO "word_counts_1" VALUES(2,1,1);
INSERT INTO "word_counts_1" VALUES(3,1,1);
INSERT INTO "word_counts_1" VALUES(4,1,1);
INSERT INTO "word_counts_1" VALUES(5,2,0);
INSERT INTO "word_counts_1" VALUES(6,1,0);
INSERT INTO "word_counts_1" VALUES(7,1,1);
INSERT INTO "word_counts_1" VALUES(8,2,2);
INSERT INTO "word_counts_1" VALUES(10,1,1);
INSERT INTO "word_counts_1" VALUES(11,1,0);
INSERT INTO "word_counts_1" VALUES(13,2,1);
INSERT INTO "word_counts_1" VALUES(15,2,0);
INSERT INTO "word_counts_1" VALUES(16,2,2);
INSERT INTO "word_counts_1" VALUES(17,2,2);
INSERT INTO "word_counts_1" VALUES(19,1,1);
INSERT INTO "word_counts_1" VALUES(20,2,2);
INSERT INTO "word_counts_1" VALUES(21,2,0);
CREATE TABLE word_counts_2 (
	gram INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	continued INTEGER NOT NULL, 
	PRIMARY KEY (gram)
)
 WITHOUT ROWID

;
INSERT INTO "word_counts_2" VALUES(134217733,1,0);
INSERT INTO "word_counts_2" VALUES(268435461,1,0);
INSERT INTO "word_counts_2" VALUES(402653194,1,1);
INSERT INTO "word_counts_2" VALUES(536870918,1,0);
INSERT INTO "word_counts_2" VALUES(939524107,1,0);
INSERT INTO "word_counts_2" VALUES(1073741828,1,1);
INSERT INTO "word_counts_2" VALUES(1073741840,1,1);
INSERT INTO "word_counts_2" VALUES(1342177295,1,0);
INSERT INTO "word_counts_2" VALUES(1744830467,1,1);
INSERT INTO "word_counts_2" VALUES(2147483663,1,0);
INSERT INTO "word_counts_2" VALUES(2147483668,1,1);
INSERT INTO "word_counts_2" VALUES(2281701377,1,1);
INSERT INTO "word_counts_2" VALUES(2281701378,1,1);
INSERT INTO "word_counts_2" VALUES(2550136848,1,1);
INSERT INTO "word_counts_2" VALUES(2684354581,2,0);
CREATE TABLE word_counts_3 (
	gram INTEGER NOT NULL, 
	third INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	PRIMARY KEY (gram, third)
)
 WITHOUT ROWID

;
INSERT INTO "word_counts_3" VALUES(402653194,15,1);
INSERT INTO "word_counts_3" VALUES(1073741828,6,1);
INSERT INTO "word_counts_3" VALUES(1073741840,20,1);
INSERT INTO "word_counts_3" VALUES(1744830467,10,1);
INSERT INTO "word_counts_3" VALUES(2147483668,21,1);
INSERT INTO "word_counts_3" VALUES(2281701377,5,1);
INSERT INTO "word_counts_3" VALUES(2281701378,5,1);
INSERT INTO "word_counts_3" VALUES(2550136848,15,1);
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
