import { Search } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';

/** The top of a screen, which also names the browser's tab. */
export function Heading({
  title,
  above,
  children,
}: {
  title: string;
  above?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  useEffect(() => {
    document.title = `${title} · HelmCharts`;
  }, [title]);
  return (
    <div className="heading">
      <div>
        {above && <p className="above">{above}</p>}
        <h1>{title}</h1>
      </div>
      <div className="controls">{children}</div>
    </div>
  );
}

/** The key "/" leads to it. */
export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', focus);
    return () => removeEventListener('keydown', focus);
  }, []);
  return (
    <div className="search">
      <Search aria-hidden size={16} />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        aria-keyshortcuts="/"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}
