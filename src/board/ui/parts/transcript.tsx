import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Tabs } from '../../views/lane.ts';
import { Empty } from './frame.tsx';

const NEAR_END_PX = 40;

/** Follows the end, unless the reader has scrolled away from it. */
export function Transcript({ lines, total, onMore }: Omit<Tabs['transcript'], 'canGrow'> & { onMore?: () => void }) {
  const box = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  if (lines.length === 0) return <Empty>Nothing has been printed yet.</Empty>;
  const onScroll = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = box.current ?? {};
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  };
  const earlier = total - lines.length;
  return (
    <section class="card transcript" ref={box} onScroll={onScroll} aria-label="Transcript">
      {earlier > 0 && (
        <p class="dim">
          {earlier.toLocaleString()} earlier lines.{' '}
          {onMore ? (
            <button type="button" onClick={onMore}>
              Show more
            </button>
          ) : (
            'The command "nightlane logs" has them.'
          )}
        </p>
      )}
      {lines.map(({ index, kind, text }) => (
        <div key={index} class={`line ${kind}`}>
          {text}
        </div>
      ))}
    </section>
  );
}
