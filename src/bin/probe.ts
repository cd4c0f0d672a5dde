import { keepCalling } from '../proof/library/probe/keep-calling.ts';

const [requestFile = '', answerFile = '', role] = process.argv.slice(2);
process.title = 'nightlane probe';
if (role) void import('../proof/library/probe/caller.ts').then(({ makeCalls }) => makeCalls(requestFile, answerFile));
else void keepCalling(requestFile, answerFile);
