from bioviewer.cli import main

main()
