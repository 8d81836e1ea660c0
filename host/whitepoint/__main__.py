from whitepoint.cli.main import main

main()
