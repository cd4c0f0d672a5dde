import { execSync } from 'node:child_process';

// A global install from a git URL runs this script without the development dependencies.
try {
  import.meta.resolve('rolldown');
} catch {
  execSync('npm install --global=false --location=project --prefix=. --ignore-scripts --include=dev', {
    stdio: 'inherit',
  });
}
execSync('node scripts/build.js', { stdio: 'inherit' });
