import { type ComponentProps, useId } from "react";
import { Input, Label, Text, TextArea, TextField, type TextFieldProps } from "react-aria-components";

interface FieldProps extends Omit<TextFieldProps, "children" | "className"> {
  label: string;
  hint?: string;
  placeholder?: string;
  /** More than one makes it a text area. */
  rows?: number;
  mono?: boolean;
}

export function Field({ label, hint, placeholder, rows, mono, ...props }: FieldProps) {
  const look = { placeholder, className: mono ? "field font-mono" : "field" };
  return (
    <TextField {...props} className="flex min-w-0 flex-col gap-1">
      <Label className="font-medium">{label}</Label>
      {rows ? <TextArea rows={rows} {...look} /> : <Input {...look} />}
      {hint && (
        <Text slot="description" className="text-xs text-muted">
          {hint}
        </Text>
      )}
    </TextField>
  );
}

export type Options = [value: string, label: string][];

interface SelectProps extends Omit<ComponentProps<"select">, "onChange"> {
  label: string;
  hideLabel?: boolean;
  options: Options;
  onChange?(value: string): void;
}

/** The browser's own, which a phone shows as a picker. */
export function Select({ label, hideLabel, options, onChange, ...props }: SelectProps) {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className={hideLabel ? "sr-only" : "font-medium"}>
        {label}
      </label>
      <select {...props} id={id} className="field" onChange={(event) => onChange?.(event.target.value)}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Checkbox({ label, ...props }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="flex min-h-8 items-center gap-2">
      <input {...props} type="checkbox" className="size-4 accent-accent" />
      {label}
    </label>
  );
}
