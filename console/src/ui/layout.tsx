import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { Tabs } from "./tabs.tsx";

interface PageProps {
  title: string;
  /** Under the title: what the page is for, or the facts of the thing shown. */
  about?: ReactNode;
  actions?: ReactNode;
  /** For the page of one thing, the list that it is in. Such a page has no tabs. */
  back?: { to: string; label: string };
  children: ReactNode;
}

export function Page({ title, about, actions, back, children }: PageProps) {
  return (
    <div className="mx-auto flex w-full max-w-7xl flex-1 flex-col gap-4 p-4 md:px-8 md:py-6">
      <title>{`${title} · Dutyroom`}</title>
      {back ? (
        <Link to={back.to} className="-mb-2 flex w-fit items-center gap-0.5 py-1 text-muted hover:text-ink">
          <ChevronLeft aria-hidden className="size-4" />
          {back.label}
        </Link>
      ) : (
        <Tabs />
      )}
      <header className="flex flex-wrap items-start justify-between gap-3">
        <div className="min-w-0 flex-1 basis-64">
          <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {about && <div className="mt-1 flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">{about}</div>}
        </div>
        {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: string;
  actions?: ReactNode;
  /** For a table or a list, which reaches the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, actions, flush, children }: PanelProps) {
  return (
    <section className="min-w-0 overflow-hidden rounded-lg border bg-surface">
      {title && (
        <div className="flex min-h-11 items-center justify-between gap-2 border-b px-4 py-1">
          <h2 className="font-semibold">{title}</h2>
          {actions}
        </div>
      )}
      <div className={flush ? "" : "space-y-3 p-4"}>{children}</div>
    </section>
  );
}

export function Stats({ items }: { items: { label: string; value: ReactNode; note?: ReactNode }[] }) {
  return (
    <dl className="grid grid-cols-2 gap-3 lg:auto-cols-fr lg:grid-flow-col lg:grid-cols-none">
      {items.map(({ label, value, note }) => (
        <div key={label} className="min-w-0 rounded-lg border bg-surface px-4 py-3">
          <dt className="text-muted">{label}</dt>
          <dd className="mt-0.5 truncate text-2xl font-semibold tracking-tight tabular-nums">{value}</dd>
          {note && <dd className="text-xs text-muted">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Labelled values. One that is absent is left out. */
export function Facts({ items }: { items: [label: string, value: ReactNode][] }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5">
      {items
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-muted">{label}</dt>
            <dd className="min-w-0 wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export const Code = ({ children }: { children: string }) => (
  <pre className="rounded-md bg-raised p-3 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{children}</pre>
);
