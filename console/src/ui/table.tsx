import type { ReactNode } from "react";
import { Link } from "react-router";
import type { List } from "../api/queries.ts";
import { t } from "../preferences.ts";
import { Button } from "./button.tsx";
import { Failure, Loading } from "./states.tsx";

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `actions` has no visible title, and can be pressed inside a row that is a link. */
  kind?: "number" | "actions";
  /** On a phone, where a row is a card with no header: say the title beside the value, or leave the column out. */
  phone?: "labelled" | "hidden";
}

interface Props<Row> {
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
  /** Makes the whole row a link, named by its first column. */
  linkOf?(row: Row): string;
  empty: ReactNode;
}

const KINDS = { number: "md:text-right tabular-nums whitespace-nowrap", actions: "relative z-1 ml-auto md:w-px" };
const PHONE = {
  hidden: "max-md:hidden",
  labelled: "max-md:before:mr-1 max-md:before:text-muted max-md:before:content-[attr(data-title)]",
};

const cellClass = <Row,>({ kind, phone }: Column<Row>) =>
  `md:px-3 md:py-2 md:first:pl-4 md:last:pr-4 ${kind ? KINDS[kind] : ""} ${phone ? PHONE[phone] : ""}`;

export function Table<Row>({ rows, columns, keyOf, linkOf, empty }: Props<Row> & { rows: Row[] }) {
  if (rows.length === 0) return empty;
  const content = (row: Row, { cell, kind }: Column<Row>, isFirst: boolean) => {
    if (kind === "actions") return <div className="flex justify-end gap-1.5">{cell(row)}</div>;
    if (!isFirst || !linkOf) return cell(row);
    const to = linkOf(row);
    // A link that changes only the query opens something on this page.
    return (
      <Link to={to} preventScrollReset={to.startsWith("?")} className="font-medium after:absolute after:inset-0">
        {cell(row)}
      </Link>
    );
  };
  return (
    <table className="w-full text-left max-md:block">
      <thead className="border-b text-xs text-muted max-md:sr-only">
        <tr>
          {columns.map((column) => (
            <th key={column.title} className={`font-medium whitespace-nowrap ${cellClass(column)}`}>
              <span className={column.kind === "actions" ? "sr-only" : ""}>{column.title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody className="divide-y max-md:block">
        {rows.map((row) => (
          <tr
            key={keyOf(row)}
            className={`relative flex-wrap items-center gap-x-3 gap-y-1 max-md:flex max-md:px-4 max-md:py-3 ${linkOf ? "hover:bg-canvas" : ""}`}
          >
            {columns.map((column, at) => (
              <td
                key={column.title}
                data-title={column.title}
                className={`min-w-0 first:wrap-anywhere max-md:first:w-full max-md:empty:hidden ${cellClass(column)}`}
              >
                {content(row, column, at === 0)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The loading, failed and "more" states of a list that comes in pages. */
export function Paged<Row>({ list, children }: { list: List<Row>; children(rows: Row[]): ReactNode }) {
  if (!list.data) return list.error ? <Failure error={list.error} retry={list.refetch} /> : <Loading />;
  return (
    <>
      {children(list.data)}
      {list.isFetchNextPageError && <Failure error={list.error} />}
      {list.hasNextPage && (
        <div className="border-t p-2 text-center">
          <Button look="quiet" isPending={list.isFetchingNextPage} onPress={() => list.fetchNextPage()}>
            {t("Show more", "显示更多")}
          </Button>
        </div>
      )}
    </>
  );
}

export const PagedTable = <Row,>({ list, ...table }: Props<Row> & { list: List<Row> }) => (
  <Paged list={list}>{(rows) => <Table {...table} rows={rows} />}</Paged>
);
