import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  summary: ReactNode;
  id?: string;
  open?: boolean;
  children: ReactNode;
}

/** A row of a flush panel that opens to show more. */
export const Disclosure = ({ summary, children, ...details }: Props) => (
  <details {...details} className="group scroll-mt-4 not-first:border-t">
    <summary className="flex min-h-10 cursor-pointer list-none items-center gap-2 px-4 py-2 -outline-offset-2 hover:bg-canvas">
      <ChevronRight aria-hidden className="size-4 shrink-0 text-muted group-open:rotate-90" />
      {summary}
    </summary>
    <div className="space-y-2 px-4 pt-1 pb-3">{children}</div>
  </details>
);
