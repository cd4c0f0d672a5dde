import { serve } from '../wave/sentinel.ts';

const [dir = '', role = '', strikes] = process.argv.slice(2);
serve(dir, role, Number(strikes)).then(() => process.exit());
