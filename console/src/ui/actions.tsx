import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { DialogTrigger, Form } from "react-aria-components";
import { type Role, useCan } from "../api/me.ts";
import { t } from "../preferences.ts";
import { Button, type Look } from "./button.tsx";
import { Sheet } from "./dialog.tsx";
import { Failure } from "./states.tsx";
import { toast } from "./toast.tsx";

interface ActionProps {
  /** Whoever lacks this role is not shown the control. */
  needs: Role;
  label: string;
  icon?: LucideIcon;
  look?: Look;
  /** Said once it has worked. */
  done?: string;
}

/** A button that changes something. Whatever is on screen is fetched again afterwards. */
export function Action({ needs, label, done, run, ...button }: ActionProps & { run(): Promise<unknown> }) {
  const { mutate, isPending } = useMutation({
    mutationFn: run,
    onSuccess: () => done && toast(done),
    onError: ({ message }) => toast(message, "danger"),
  });
  if (!useCan(needs)) return null;
  return (
    <Button {...button} isPending={isPending} onPress={() => mutate()}>
      {label}
    </Button>
  );
}

interface FormProps {
  label: string;
  done?: string;
  /** `value` reads a named field of the form. */
  run(value: (name: string) => string): Promise<unknown>;
  children?: ReactNode;
}

/** A button that first asks for more, or for a confirmation. */
export function FormAction({
  needs,
  icon,
  look,
  title,
  wide,
  ...form
}: ActionProps & FormProps & { title: string; wide?: boolean }) {
  if (!useCan(needs)) return null;
  return (
    <DialogTrigger>
      <Button icon={icon} look={look}>
        {form.label}
      </Button>
      <Sheet title={title} wide={wide}>
        {(close) => <ActionForm {...form} look={look === "danger" ? look : "primary"} close={close} />}
      </Sheet>
    </DialogTrigger>
  );
}

/** Keeps what was typed when the server refuses it, and shows why. */
export function ActionForm({
  label,
  done,
  run,
  look = "primary",
  close,
  children,
}: FormProps & { look?: Look; close?(): void }) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (data: FormData) => run((name) => String(data.get(name) ?? "")),
    onSuccess() {
      if (done) toast(done);
      close?.();
    },
  });
  return (
    <Form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(new FormData(event.currentTarget));
      }}
    >
      {children}
      {error && <Failure error={error} />}
      <div className="flex justify-end gap-2">
        {close && <Button onPress={close}>{t("Cancel", "取消")}</Button>}
        <Button type="submit" look={look} isPending={isPending}>
          {label}
        </Button>
      </div>
    </Form>
  );
}
