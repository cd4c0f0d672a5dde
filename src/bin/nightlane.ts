#!/usr/bin/env node
import { main } from '../cli/main.ts';

const args = process.argv.slice(2);
process.title = ['nightlane', ...args].join(' ');
void main(args);
