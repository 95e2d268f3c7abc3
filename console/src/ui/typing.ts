import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 200;

/** The value as it was at the last pause in typing. */
export function useAfterTyping<Value>(value: Value): Value {
  const [typed, setTyped] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setTyped, TYPING_PAUSE_MS, value);
    return () => clearTimeout(timer);
  }, [value]);
  return typed;
}
