import { createContext, use } from "react";
import { NavLink } from "react-router";

/** The shell provides it. */
export const CurrentArea = createContext<{ label: string; tabs: { path: string; label: string }[] } | undefined>(
  undefined,
);

/** The views of the current area, where it has several. */
export function Tabs() {
  const area = use(CurrentArea);
  if (!area || area.tabs.length < 2) return null;
  return (
    <nav aria-label={area.label} className="-mt-2 flex shrink-0 gap-4 overflow-x-auto border-b">
      {area.tabs.map(({ path, label }) => (
        <NavLink
          key={path}
          to={path}
          end
          className="border-b-2 border-transparent py-2.5 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
        >
          {label}
        </NavLink>
      ))}
    </nav>
  );
}
