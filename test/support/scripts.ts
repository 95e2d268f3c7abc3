import type { ScriptedRequest } from "./scripted-model/server.ts";

/** Answers with the question, without its author and time. */
export const echo = ({ lastUserText }: ScriptedRequest) => lastUserText.split("] ").at(-1) ?? "";

/** Answers with every question that it can see. */
export const recite = ({ turns }: ScriptedRequest) =>
  turns
    .flatMap(({ role, text }) => (role === "user" ? [...text.matchAll(/Z\] (.*)/g)].map(([, said]) => said) : []))
    .join(", ");
