/** Remembers a function of an immutable object for as long as that object lives. */
export function memoised<Subject extends object, Result extends object | boolean>(
  compute: (subject: Subject) => Result,
): (subject: Subject) => Result {
  const known = new WeakMap<Subject, Result>();
  return (subject) => entryOf(known, subject, () => compute(subject));
}

/** The value under a key, made on first use. */
export function entryOf<Name, Value>(
  table: { get(key: Name): Value | undefined; set(key: Name, value: Value): unknown },
  key: Name,
  make: () => Value,
): Value {
  let value = table.get(key);
  if (value === undefined) table.set(key, (value = make()));
  return value;
}
