from zhdb.commands.app import main

main()
