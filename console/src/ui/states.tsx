import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "../preferences.ts";
import { Button } from "./button.tsx";

export function Loading() {
  return (
    <div
      role="status"
      aria-busy
      aria-label={t("Loading", "加载中")}
      className="space-y-3 p-4 motion-safe:animate-pulse"
    >
      {["w-2/3", "w-5/6", "w-1/2"].map((width) => (
        <div key={width} className={`h-4 rounded bg-raised ${width}`} />
      ))}
    </div>
  );
}

/** Says what is missing, and what would bring it. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="px-4 py-8 text-center">
      <p className="font-medium">{title}</p>
      {children && <div className="mx-auto mt-1 max-w-md text-muted">{children}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }) {
  return (
    <div role="alert" className="flex flex-wrap items-center justify-between gap-2 rounded-md bg-danger/10 p-3">
      <p className="min-w-0 whitespace-pre-line text-danger wrap-anywhere">{error.message}</p>
      {retry && <Button onPress={() => retry()}>{t("Try again", "重试")}</Button>}
    </div>
  );
}

/** What was loaded before stays on show while a refresh fails. */
export function Loaded<Data>({ query, children }: { query: UseQueryResult<Data>; children(data: Data): ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
