-- One statement feeds the file "events" to a trigger, which checks first and so never has to roll back.
CREATE TABLE account (name TEXT PRIMARY KEY, balance INTEGER) WITHOUT ROWID;
INSERT INTO account SELECT 'a' || value, 1000 FROM generate_series(0, 9999);
CREATE TABLE event (payer TEXT, payee TEXT, amount INTEGER);
.import --csv events event
CREATE TABLE declined (payer TEXT);

CREATE VIEW transfer AS SELECT * FROM event;
CREATE TRIGGER pay INSTEAD OF INSERT ON transfer BEGIN
  UPDATE account SET balance = balance - NEW.amount WHERE name = NEW.payer AND balance >= NEW.amount;
  INSERT INTO declined SELECT NEW.payer WHERE changes() = 0;
  UPDATE account SET balance = balance + NEW.amount WHERE name = NEW.payee AND changes() = 0;
END;

CREATE TABLE started AS SELECT julianday('now') AS day;
INSERT INTO transfer SELECT * FROM event ORDER BY rowid;
SELECT printf('%d %f', count(*), (julianday('now') - (SELECT day FROM started)) * 86400) FROM declined;
