import { useEffect, useEffectEvent, useRef } from "react";
import { useNavigate } from "react-router";
import { useAreas } from "./navigation.ts";

/** Ctrl-K opens the palette, `/` goes to the page's search field, and `g` followed by an area's key goes there. */
export function useShortcuts(openPalette: () => void): void {
  const areas = useAreas();
  const navigate = useNavigate();
  const previous = useRef("");

  function actionFor({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent) {
    if (ctrlKey || metaKey || altKey) return key === "k" && !altKey ? openPalette : undefined;
    if (target instanceof Element && target.closest("input, textarea, select, [role=dialog]")) return undefined;
    const area = previous.current === "g" && areas.find((known) => known.key === key);
    previous.current = key;
    if (area) return () => navigate(area.path);
    const field = key === "/" && document.querySelector<HTMLElement>("main input[type=search]");
    return field ? () => field.focus() : undefined;
  }
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
