from zhdb.__main__ import main

main()
