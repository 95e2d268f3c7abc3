import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useSearchParams } from "react-router";
import { type Options, Select } from "./fields.tsx";

const TYPING_PAUSE_MS = 250;

/** A filter lives in the address, so that every view can be linked to. */
export function useFilter(name: string, fallback = "") {
  const [params, setParams] = useSearchParams();
  function set(value: string) {
    const next = new URLSearchParams(location.search);
    if (value === fallback) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true, preventScrollReset: true });
  }
  return [params.get(name) ?? fallback, set] as const;
}

export const Filters = ({ children }: { children: ReactNode }) => (
  <div className="flex flex-wrap items-center gap-2">{children}</div>
);

export function SelectFilter(props: { name: string; label: string; options: Options; fallback?: string }) {
  const [value, set] = useFilter(props.name, props.fallback);
  return <Select hideLabel label={props.label} options={props.options} value={value} onChange={set} />;
}

export function SearchFilter({ name = "q", label }: { name?: string; label: string }) {
  const [value, set] = useFilter(name);
  const [typed, setTyped] = useState<string>();
  const commit = useEffectEvent(set);
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === value) return setTyped(undefined);
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
      className="field md:max-w-72"
    />
  );
}

/** For a short list that comes whole: whether an item holds the words in the page's `SearchFilter`. */
export function useSearch() {
  const words = useFilter("q")[0].trim().toLowerCase();
  return ({ name, description }: { name: string; description?: string | null }) =>
    `${name} ${description ?? ""}`.toLowerCase().includes(words);
}
