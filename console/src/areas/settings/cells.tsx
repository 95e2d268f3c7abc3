import type { ReactNode } from "react";
import type { Account, Address } from "../../api/schema.ts";

export const Named = ({ name, note }: { name: string; note?: ReactNode }) => (
  <>
    <span className="font-medium md:inline-block md:w-max md:max-w-64">{name}</span>{" "}
    {note !== name && <span className="whitespace-nowrap text-muted">{note}</span>}
  </>
);

/** As the config and chat commands write them. */
export const accountName = ({ channel, user }: Account) => `${channel}:${user}`;
export const chatName = ({ channel, chat }: Address) => `${channel}:${chat}`;
