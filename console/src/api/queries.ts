import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { ApiError } from "./client.ts";

/** What a query can watch: a kind of record, or the part of an event's type before the dot, such as `approval`. */
export type Topic =
  | ("incident" | "silence" | "schedule" | "task" | "skill" | "memory" | "plugin" | "channel")
  | ("access" | "alert" | "approval" | "delivery" | "message" | "model" | "run" | "tool");

const REFRESH_MS = 60_000;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      refetchInterval: REFRESH_MS,
      retry: (failures, error) => failures < 2 && !(error instanceof ApiError && error.status < 500),
    },
  },
  mutationCache: new MutationCache({ onSettled: () => queryClient.invalidateQueries() }),
});

/** `live` names the topics after which it is fetched again. */
export const useData = <Data>(key: unknown[], load: () => Promise<Data>, live: Topic[] = []) =>
  useQuery({ queryKey: key, queryFn: load, meta: { live } });

export type List<Item> = UseInfiniteQueryResult<Item[]>;

export function useList<Item>(
  key: unknown[],
  load: (cursor: string | undefined) => Promise<{ items: Item[]; next: string | null }>,
  live: Topic[] = [],
): List<Item> {
  return useInfiniteQuery({
    queryKey: ["list", ...key],
    queryFn: ({ pageParam }) => load(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next ?? undefined,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
    meta: { live },
  });
}
