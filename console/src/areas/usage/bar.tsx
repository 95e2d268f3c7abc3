/** A share from 0 to 1, beside the figure that it draws. */
export const Bar = ({ share, fill = "bg-accent" }: { share: number; fill?: string }) => (
  <span className="block h-1.5 w-full overflow-hidden rounded-full bg-raised">
    <span className={`block h-full rounded-full ${fill}`} style={{ width: `${Math.min(100, 100 * share || 0)}%` }} />
  </span>
);
