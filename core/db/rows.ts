/** The row of a statement that always yields exactly one, such as an upsert or a count. */
export function theRow<Row>([row]: (Row | undefined)[]): Row {
  if (row === undefined) throw new Error("A statement that must return a row returned none");
  return row;
}
