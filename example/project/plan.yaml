parallel: 2
defaults: { agent: scripted, deadline: 10m }
lanes:
  - id: survey
    prompt: List the functions in src/ and say what each gets wrong.

  - id: accents
    needs: [survey]
    brief: briefs/accents.md
    write: true
    accept: [node --test]

  - id: reading-time
    prompt: Add readingTime(text) in src/reading-time.js, in whole minutes at 200 words a minute, with a test.
    write: true
    accept: [node --test]

  - id: count
    needs: [accents, reading-time]
    run: git ls-files test
