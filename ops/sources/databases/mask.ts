import { clip, oneLine } from "../../../core/util/text.ts";

// Servers cut long statements short, so every quote may also end with the text.
const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const NUMBER = String.raw`\d[\w.]*`;
const WORD = String.raw`[\p{L}_$][\p{L}\d_$]*`;
const quoted = (mark: string) => `${mark}(?:[^${mark}]|${mark}${mark})*${mark}?`;
const escapable = (mark: string) => String.raw`${mark}(?:[^${mark}\\]|\\[^]?|${mark}${mark})*${mark}?`;

const tokens = (comments: string[], literals: string[], names: string[]) =>
  new RegExp(`(?<comment>${comments.join("|")})|(?<literal>${literals.join("|")})|${names.join("|")}`, "gu");

const DOLLAR_QUOTED = String.raw`\$(?<tag>[\p{L}_][\p{L}\d_]*|)\$[^]*?(?:\$\k<tag>\$|$)`;

const TOKENS = {
  postgres: tokens(
    [BLOCK_COMMENT, "--.*"],
    [`[eE]${escapable("'")}`, quoted("'"), DOLLAR_QUOTED, NUMBER],
    [quoted('"'), WORD],
  ),
  mysql: tokens(
    [BLOCK_COMMENT, String.raw`--\s.*`, "#.*"],
    [escapable("'"), escapable('"'), NUMBER],
    [quoted("`"), WORD],
  ),
};

/** A statement's shape on one line. Its values and comments can hold customers' data. */
export function maskLiterals(sql: string, dialect: keyof typeof TOKENS): string {
  const masked = sql.replace(TOKENS[dialect], (token, comment, literal) => {
    if (comment) return " ";
    return literal ? "?" : token;
  });
  return clip(oneLine(masked), 200);
}

export const maskingStatement =
  (dialect: keyof typeof TOKENS) =>
  <Row extends { statement: string }>(row: Row): Row => ({ ...row, statement: maskLiterals(row.statement, dialect) });
